package mixed;

import ai.JZ.competition.ImprovedStrategyTactics;
import ai.JZ.competition.capivara.ImprovedCapivara;
import ai.JZ.competition.tiamat.ImprovedTiamat;
import rts.units.UnitTypeTable;

/** MixedBot's StrategyTactics on its own, with the numbers that MixedBot gives it on 16x16. */
public final class StrategyTactics extends ImprovedStrategyTactics {
    public StrategyTactics(UnitTypeTable table) throws Exception {
        super(table, 40, 60, new ImprovedTiamat(table), new ImprovedCapivara(table), 10);
    }
}
