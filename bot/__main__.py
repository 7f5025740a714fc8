"""`python -P -m bot` is `microrts-bot`."""

from bot.cli.main import main

if __name__ == "__main__":
    main()
