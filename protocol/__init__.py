"""The wire and the files: codecs, the bot's session, the match server, maps and traces."""
