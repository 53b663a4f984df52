"""What people call the columns of a file of locations."""

import re

from unmask.data.columns import words

PEOPLE = (
    "person|participant|subject|individual|member|customer|client|subscriber|account|respondent|"
    "employee|student|patient|passenger|visitor|device|phone|card|driver|rider|taxi|cab|vehicle|bike|"
    "imei|imsi|msisdn|mmsi|medallion"
)
PLACES = "venue|place|location|loc|poi|spot|station|stop|cell|tower|antenna|zone|site|business"
NO_MOMENT = "zone|offset|duration|travel|dwell|wait|stay|birth|in secs"
TRACE = r"trace( id)?|pseudonym"
# For each role, patterns for the words of a name; the first that any column matches decides.
NAMES = {
    "user": (
        r"(user|usr|u) ?id|user",
        r"(.+ )?user ?(id|name|no|number|key|hash)?",
        rf"(.+ )?({PEOPLE}) ?(id|no|number)",
        TRACE,
        PEOPLE,
        r"id",
    ),
    "time": (
        r"(.+ )?utc ?(date ?)?time(stamp)?|(date ?)?time(stamp)? utc",
        r"(check ?in )?(time ?stamp|date ?time)",
        r"(check ?in )?time",
        rf"(?!.*({NO_MOMENT}))(.+ )?(time ?stamp|date ?time|time|epoch|unix ?time)( .+)?",
        rf"(?!.*({NO_MOMENT}))(.+ )?date( utc)?|(created|recorded|tracked|visited|checked in) at",
        r"ts|t|dt|when|(.+ )?seconds (since|of) .+",
    ),
    "date": (rf"(?!.*({NO_MOMENT}))(.+ )?date( .+)?|day",),
    "latitude": (r"lat(itude)?", r"(.+ )?lat(itude)?( .+)?", r"y"),
    "longitude": (r"longitude|long?|lng", r"(.+ )?(longitude|long?|lng)( .+)?", r"x"),
    "place": (rf"({PLACES}) ?(id|no|number|code|key)", r"place|venue|poi"),
}
# Beside coordinates, a column named so may as well hold the city.
ANY_PLACE = (
    rf"(.+ )?({PLACES}|area|tract) ?(id|code)",
    rf"(.+ )?({PLACES}|area|tract)( name)?|geo ?hash.*|h3( .+)?|",
)
ELAPSED = r"(.+ )?(elapsed|(milli)?sec(ond)?s|ms|(minutes|mins|hours|days) (since|from|of))( .+)?"
START = r"\b(start(ed|ing)?|pick ?up|origin|from|depart(ure)?|begin|source|pu|o\b)| ?1$"
END = r"\b(end(ed|ing)?|drop ?off|dest(ination)?|arrival|stop|finish(ed)?|target|do|to\b|d\b)| ?2$"
# Names of what is plainly no person.
ATTRIBUTES = r".*(category|type|mode|name|hour|day|speed|accuracy|heading|bearing|alt|elev).*"
ROW_NUMBER = r"(.+ )?(id|index|key|uuid|row)|unnamed.*|index level \d+|\d+"


def named(patterns: tuple[str, ...], free: dict[str, str]) -> list[str]:
    """The columns that match the first pattern that any does. `free` has the words of each."""
    for pattern in patterns:
        # Both, so that userId and uSER_iD are found.
        if matches := [
            name
            for name, spelt in free.items()
            if re.fullmatch(pattern, spelt) or re.fullmatch(pattern, words(name.lower()))
        ]:
            starts = [name for name in matches if re.search(START, free[name])]
            return starts if starts and patterns == NAMES["time"] else matches
    return []
