package dev.baton.cli.common;

import dev.baton.session.internal.runtime.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of printable text, for the terminal and the status page alike. */
public record Table(String title, List<String> headers, List<List<String>> rows) {
    private static final int LONGEST_FREE_TEXT = 60;

    public Table(String title, String... headers) {
        this(title, List.of(headers), new ArrayList<>());
    }

    public void add(Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> Text.printable(cell.toString()))
                .toList());
    }

    /** Cuts a label or an item, so that one long text does not push the other columns out of sight. */
    public static String brief(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_FREE_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_FREE_TEXT - 3)) + "...";
    }

    /** The headers and the rows, in aligned columns. */
    public List<String> lines() {
        List<List<String>> all = new ArrayList<>();
        all.add(headers.stream().map(header -> header.toUpperCase(Locale.ROOT)).toList());
        all.addAll(rows);
        String layout = IntStream.range(0, headers.size())
                .map(column -> all.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return all.stream()
                .map(row -> layout.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
