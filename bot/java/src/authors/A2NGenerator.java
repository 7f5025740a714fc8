// The authors' tree looks generators up by name in this package.
package ai.CMAB.ActionGenerator;

import ai.core.AI;
import java.util.List;
import rts.GameState;
import rts.units.UnitTypeTable;

/** The tree passes four arguments, and the authors' generator for A2N takes only three. */
public final class A2NGenerator extends CmabAsyReduzedGenerator {
    public A2NGenerator(GameState state, int player, UnitTypeTable table, List<AI> unused) throws Exception {
        super(state, player, table);
    }
}
