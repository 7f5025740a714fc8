import ai.core.AI;
import ai.core.AIWithComputationBudget;
import java.io.StringWriter;
import java.util.List;
import java.util.Scanner;
import rts.GameState;
import rts.PartiallyObservableGameState;
import rts.PhysicalGameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;
import tournaments.LoadTournamentAIs;
import tournaments.RoundRobinTournament;

/** Loads the jar in its first argument, and answers each command on standard input with one line. */
public class Organiser {
    static final UnitTypeTable TABLE = new UnitTypeTable(2, 1);

    static AI entry;
    static AIWithComputationBudget bot;
    static GameState game;
    static String map;

    public static void main(String[] arguments) throws Exception {
        List<Class> classes = LoadTournamentAIs.loadTournamentAIsFromJAR(arguments[0]);
        entry = (AI) ((Class<?>) classes.get(0)).getConstructor(UnitTypeTable.class).newInstance(TABLE);
        map = arguments[1];
        System.out.println(classes);
        for (Scanner commands = new Scanner(System.in); commands.hasNext(); ) {
            System.out.println(obey(commands.next(), commands));
        }
    }

    static Object obey(String command, Scanner numbers) throws Exception {
        switch (command) {
            case "self-play":
                return selfPlay(numbers.nextInt());
            case "begin":
                bot = (AIWithComputationBudget) entry.clone();
                bot.reset();
                game = new GameState(PhysicalGameState.load(map, TABLE), TABLE);
                return "";
            case "budget":
                bot.setTimeBudget(numbers.nextInt());
                bot.setIterationsBudget(numbers.nextInt());
                return "";
            case "pregame":
                bot.preGameAnalysis(game, numbers.nextInt(), "folder");
                return "";
            case "frame":
                PlayerAction orders = bot.getAction(0, new PartiallyObservableGameState(game, 0));
                game.cycle();
                return orders.getActions().get(0).m_b.getDirection();
            default:
                bot.gameOver(-1);
                return bot.statisticsString();
        }
    }

    /** The rows of two games, with the time check off: the machine may be busy. */
    static String selfPlay(int frames) throws Exception {
        StringWriter results = new StringWriter();
        RoundRobinTournament.runTournament(List.of(entry), -1, List.of(map), 2, frames, -1, 1, 0, 0,
                true, true, false, false, false, TABLE, null, results, new StringWriter(), "absent");
        return String.join(";", results.toString().lines().filter(row -> row.matches("\\d\t0\t0\t0\t.*"))
                .toArray(String[]::new));
    }
}
