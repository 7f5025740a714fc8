package authors;

import ai.CMAB.CmabNaiveMCTS;
import ai.RandomBiasedAI;
import ai.abstraction.pathfinding.AStarPathFinding;
import ai.configurablescript.BasicExpandedConfigurableScript;
import ai.core.AI;
import ai.evaluation.SimpleSqrtEvaluationFunction3;
import java.util.ArrayList;
import java.util.List;
import rts.units.UnitTypeTable;

/** The authors' A1N with the paper's settings. */
public final class A1N extends CmabNaiveMCTS {
    public A1N(UnitTypeTable table) {
        super(100, -1, 100, 10, 0.3f, 0f, 0.4f, 0, new RandomBiasedAI(), new SimpleSqrtEvaluationFunction3(), true,
                "CmabCombinatorialGenerator", table, rushes(table), "A1N");
    }

    private static List<AI> rushes(UnitTypeTable table) {
        List<AI> rushes = new ArrayList<>();
        for (String type : List.of("Light", "Heavy", "Ranged")) {
            int id = table.getUnitType(type).ID;
            rushes.add(new BasicExpandedConfigurableScript(table, new AStarPathFinding(), 18, 0, 0, 1, 2, 2, -1, -1, id));
        }
        return rushes;
    }
}
