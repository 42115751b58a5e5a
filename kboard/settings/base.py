"""What every process needs: folders, apps, database, templates and static files."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ

from kboard.home import home, secret

env = environ.Env()


def whole_number(name: str, default: int) -> int:
    text = env.str(name, "").strip() or str(default)
    if not text.isdecimal():
        raise ValueError(f"{name} must be a whole number")
    return int(text)


def server_url(name: str, drivers: dict[str, str]) -> str:
    """`drivers` gives the package that each scheme needs. The value is never quoted, since it can hold a password."""
    url: str = env.str(name, "")
    driver = drivers.get(url.partition("://")[0])
    if url and not driver:
        raise ValueError(f"{name} must start with one of: {', '.join(f'{scheme}://' for scheme in drivers)}")
    if driver and not find_spec(driver):
        raise ValueError(f"{name} needs the package {driver}; install kboard with its `server` extra")
    return url


KBOARD_HOME = home()
_package = Path(__file__).resolve().parent.parent
# A wheel carries the data folders inside the package; a checkout keeps them beside it.
KBOARD_DATA = _package if (_package / "templates").is_dir() else _package.parent
KBOARD_PUBLIC_ONLY = env.bool("KBOARD_PUBLIC_ONLY", False)

SECRET_KEY = env.str("KBOARD_SECRET_KEY", "") or secret("secret_key")
DEBUG = env.bool("KBOARD_DEBUG", False)
ALLOWED_HOSTS = env.list("KBOARD_HOSTS", default=["127.0.0.1", "localhost"])

INSTALLED_APPS = [
    "kboard",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.contrib.sitemaps",
    "rest_framework",
    "drf_spectacular",
    "leaderboard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
if not KBOARD_PUBLIC_ONLY:
    INSTALLED_APPS += [
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "django.contrib.sessions",
        "django.contrib.messages",
        "office",
        "evaluation",
        "calibration",
    ]
    MIDDLEWARE += [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "office.uploads.upload_remarks",
    ]

ROOT_URLCONF = "kboard.urls"
WSGI_APPLICATION = "kboard.wsgi.application"

_database: dict[str, Any] = (
    env.db("DATABASE_URL")
    if server_url("DATABASE_URL", {"postgres": "psycopg", "postgresql": "psycopg", "sqlite": "sqlite3"})
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(KBOARD_HOME / "kboard.sqlite3")}
)
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # Large pages make scans quicker, as each is read in one call. A database keeps the size that it began with.
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [KBOARD_DATA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                *([] if KBOARD_PUBLIC_ONLY else ["django.contrib.messages.context_processors.messages"]),
            ]
        },
    }
]

STATIC_URL = "/static/"
STATIC_ROOT = KBOARD_HOME / "static"
STATIC_ROOT.mkdir(exist_ok=True)
STATICFILES_DIRS = [KBOARD_DATA / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}
# Pages still get their styles when `collectstatic` has not been run.
WHITENOISE_USE_FINDERS = not any(STATIC_ROOT.iterdir())

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False
USE_TZ = True
