package ai.ahtn.domain.LispParser;

import java.io.BufferedReader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Stands in for upstream's class, which throws at the end of its input and so stops AHTN. */
public final class LispTokenizer {
    private static final Pattern COMMENT = Pattern.compile(";[^\n]*|#\\|.*?\\|#", Pattern.DOTALL);
    private static final Pattern TOKEN = Pattern.compile("[()]|[^\\s()]+");

    private final Matcher tokens;

    public LispTokenizer(BufferedReader reader) {
        String text = reader.lines().collect(Collectors.joining("\n"));
        tokens = TOKEN.matcher(COMMENT.matcher(text).replaceAll(" "));
    }

    public String nextToken() {
        return tokens.find() ? tokens.group() : null;
    }
}
