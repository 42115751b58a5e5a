"""SQLite walks through a draft's bundle to read any column after it, once for each entry in a join."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0011_languages")]

    operations = [
        migrations.RenameField("draft", "draws", "old_draws"),
        migrations.RenameField("draft", "content", "old_content"),
        migrations.AddField("draft", "draws", models.BinaryField(default=b"")),
        migrations.AddField("draft", "content", models.BinaryField(default=b""), preserve_default=False),
        migrations.RunSQL("UPDATE evaluation_draft SET draws = old_draws, content = old_content"),
        migrations.RemoveField("draft", "old_draws"),
        migrations.RemoveField("draft", "old_content"),
    ]
