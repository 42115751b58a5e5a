"""The cells of one row of the ranking. Writing them in the template would double the page's rendering time."""

from html import escape

from django import template
from django.utils.safestring import SafeString, mark_safe

from leaderboard.board import Board
from leaderboard.bundle.base import Rate
from leaderboard.bundle.entries import Entry
from leaderboard.columns import Column
from leaderboard.formats import UNKNOWN, dollars, interval, percent, percent_interval, points
from leaderboard.ranks import RankedEntry
from leaderboard.templatetags.public import whisker_on
from leaderboard.wording import entry_name

register = template.Library()


@register.simple_tag
def pick_box(entry: Entry, labelled: bool = False) -> SafeString:
    """The box that picks an entry to compare, here and on other pages. One inside a label needs no name of its own."""
    id, name = escape(entry.id), escape(entry_name(entry))
    label = "" if labelled else f' aria-label="Compare {name}"'
    return mark_safe(f'<input type="checkbox" name="entry" value="{id}" form="tray" data-name="{name}"{label}>')


@register.simple_tag
def pick_and_rank_cells(standing: RankedEntry) -> SafeString:
    box, rank = pick_box(standing.entry), points(standing.rank, 0)
    return mark_safe(f'<td class="pick">{box}</td><td class="num rank">{rank}</td>')


@register.filter
def model_link(entry: Entry, release_url: str) -> SafeString:
    address, model, provider = map(escape, (f"{release_url}entries/{entry.id}/", entry.model, entry.provider))
    return mark_safe(f'<a class="model" href="{address}">{model}</a> <span class="provider">{provider}</span>')


@register.simple_tag
def figure_cells(board: Board, column: Column, standing: RankedEntry, cost: float | None) -> SafeString:
    """From the score to the cost. They hold only numbers, and nobody's text."""
    score, counts = standing.score, standing.entry.counts
    notes = f' <span class="sub">{interval(score)}</span>' if board.has_intervals else ""
    if counts and counts.unscored:
        notes += f' <span class="sub caution">{counts.unscored} unscored</span>'
    cells = [
        f'<td class="num score">{points(score.value, column.digits)}{notes}</td>',
        f'<td class="plot">{whisker_on(score, column.axis)}</td>',
    ]
    if board.has_critical:
        cells.append(f'<td class="num">{_failure_rate(standing.entry.critical)}</td>')
    if board.has_intervals:
        mark = ' class="badge"' if standing.could_be_first else ""
        cells.append(f'<td class="num"><span{mark}>{standing.rank_range or UNKNOWN}</span></td>')
    if board.cost_bases:
        cells.append(f'<td class="num cost">{dollars(cost)}</td>')
    return mark_safe("".join(cells))


def _failure_rate(rate: Rate | None) -> str:
    if rate is None:
        return UNKNOWN
    mark = ' class="failing"' if rate.count else ""
    return f'<span{mark}>{escape(percent(rate.value))}</span> <span class="sub">{percent_interval(rate)}</span>'
