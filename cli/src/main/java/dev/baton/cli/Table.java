package dev.baton.cli;

import dev.baton.session.internal.runtime.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of printable text, for the terminal and the status page alike. */
final class Table {
    private static final int LONGEST_FREE_TEXT = 60;

    private final String title;
    private final List<String> headers;
    private final List<List<String>> rows = new ArrayList<>();

    Table(String title, String... headers) {
        this.title = title;
        this.headers = List.of(headers);
    }

    void add(Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> Text.printable(cell.toString()))
                .toList());
    }

    /** Cuts a label or an item, so that one long text does not push the other columns out of sight. */
    static String brief(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_FREE_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_FREE_TEXT - 3)) + "...";
    }

    String title() {
        return title;
    }

    List<String> headers() {
        return headers;
    }

    List<List<String>> rows() {
        return rows;
    }

    /** The headers and the rows, in aligned columns. */
    List<String> lines() {
        List<List<String>> all = new ArrayList<>(rows);
        all.add(
                0,
                headers.stream().map(header -> header.toUpperCase(Locale.ROOT)).toList());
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
