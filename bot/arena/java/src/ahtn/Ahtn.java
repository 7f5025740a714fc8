package ahtn;

import ai.abstraction.WorkerRush;
import ai.ahtn.AHTNAI;
import ai.evaluation.SimpleSqrtEvaluationFunction3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import rts.units.UnitTypeTable;

/** AHTN with its default settings. Its parser throws on the white space that ends its domain file. */
public final class Ahtn extends AHTNAI {
    private static final Path DOMAIN = Path.of("data/ahtn/microrts-ahtn-definition-flexible-single-target-portfolio.lisp");

    public Ahtn(UnitTypeTable table) throws Exception {
        this(table, trimmedDomain());
    }

    private Ahtn(UnitTypeTable table, Path domain) throws Exception {
        super(domain.toString(), 100, -1, 100, new SimpleSqrtEvaluationFunction3(), new WorkerRush(table));
        Files.delete(domain);
    }

    private static Path trimmedDomain() throws IOException {
        return Files.writeString(Files.createTempFile("ahtn", ".lisp"), Files.readString(DOMAIN).strip());
    }
}
