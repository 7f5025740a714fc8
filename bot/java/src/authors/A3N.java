package authors;

import ai.CMAB.CmabAssymetricMCTS;
import ai.RandomBiasedAI;
import ai.evaluation.SimpleSqrtEvaluationFunction3;
import rts.units.UnitTypeTable;

/** The authors' A3N with the paper's settings: the one unit closest to an enemy is unrestricted. */
public final class A3N extends CmabAssymetricMCTS {
    public A3N(UnitTypeTable table) {
        super(100, -1, 100, 10, 0.3f, 0f, 0.4f, 0, new RandomBiasedAI(), new SimpleSqrtEvaluationFunction3(), true,
                table, "ManagerClosestEnemy", 1);
    }
}
