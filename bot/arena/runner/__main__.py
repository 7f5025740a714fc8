from bot.arena.runner.worker import main

main()
