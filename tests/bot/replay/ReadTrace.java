import java.io.FileInputStream;
import java.util.zip.ZipInputStream;
import org.jdom.input.SAXBuilder;
import rts.GameState;
import rts.Trace;
import rts.units.Unit;

/** Prints the units that microRTS finds in a trace zip on one frame, by playing its orders. */
public class ReadTrace {
    public static void main(String[] arguments) throws Exception {
        try (ZipInputStream zip = new ZipInputStream(new FileInputStream(arguments[0]))) {
            zip.getNextEntry();
            Trace trace = new Trace(new SAXBuilder().build(zip).getRootElement());
            GameState state = trace.getGameStateAtCycle(Integer.parseInt(arguments[1]));
            for (Unit unit : state.getUnits()) {
                System.out.printf(
                        "%s %d %d %d %d %d%n", unit.getType().name, unit.getPlayer(),
                        unit.getX(), unit.getY(), unit.getResources(), unit.getHitPoints());
            }
        }
    }
}
