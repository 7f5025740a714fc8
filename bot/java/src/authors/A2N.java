package authors;

import ai.CMAB.CmabNaiveMCTS;
import ai.RandomBiasedAI;
import ai.evaluation.SimpleSqrtEvaluationFunction3;
import java.util.List;
import rts.units.UnitTypeTable;

/** The authors' A2N with the paper's settings. Its generator brings its own scripts. */
public final class A2N extends CmabNaiveMCTS {
    public A2N(UnitTypeTable table) {
        super(100, -1, 100, 10, 0.3f, 0f, 0.4f, 0, new RandomBiasedAI(), new SimpleSqrtEvaluationFunction3(), true,
                "A2NGenerator", table, List.of(), "A2N");
    }
}
