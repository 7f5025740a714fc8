"""What to tell the user when a bot needs a class, method or field that is not there."""

import re
from typing import Any

from engine.errors import SetupError

_OTHER_BUILD = "name a build of the microRTS that it was compiled against with --microrts DIR"
_CLASS_VERSION_OF_JAVA_0 = 44


class LinkageError(SetupError):
    """As Java's error of that name: the bot does not fit the engine, its libraries or the JDK."""


def linkage_error(event: dict[str, Any]) -> LinkageError:
    who = f"the Java bot {event['bot']}" if event["bot"] else "a Java bot"
    return LinkageError(
        f"{who} cannot run in this set-up, so no loss is counted "
        f"({event['error']}: {event['message']}). {_remedy(event)}"
    )


def _remedy(event: dict[str, Any]) -> str:
    match event["error"]:
        case "UnsupportedClassVersionError":
            version = re.search(r"class file version (\d+)", event["message"])
            least = f", {int(version[1]) - _CLASS_VERSION_OF_JAVA_0} or later," if version else ""
            return f"Install a newer JDK{least} and set JAVA_HOME to it"
        case "UnsatisfiedLinkError":
            return "Install its native library where Java looks for one (java.library.path)"
        case "NoClassDefFoundError" | "ClassNotFoundException":
            missing = ", ".join(event["missing_files"])
            library = (
                f"Its jar's Class-Path lists a library that is missing: {missing}. Put it there"
                if missing
                else "List the library that has the class under Class-Path in the jar's manifest"
            )
            return f"{library}; or, if the class is part of microRTS, {_OTHER_BUILD}"
        case _:
            return f"Check the versions of its libraries, or {_OTHER_BUILD}"
