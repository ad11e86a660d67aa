package dev.baton.benchmarks;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Markdown, printed row by row, so that a run that is cut short still leaves its results. */
final class Report {
    static final String NONE = "-";

    private final PrintWriter out;
    private List<String> columns = List.of();

    Report(PrintWriter out) {
        this.out = out;
    }

    void paragraph(String text) {
        columns = List.of();
        out.println();
        out.println(text);
        out.flush();
    }

    /** Adds a row to the current table, or starts a new table if the columns differ. */
    void row(List<String> header, String... cells) {
        if (!header.equals(columns)) {
            paragraph(line(header));
            out.println("|---".repeat(header.size()) + "|");
            columns = header;
        }
        out.println(line(List.of(cells)));
        out.flush();
    }

    /** Three significant digits, or all those before the point. */
    static String number(double value) {
        double size = Math.abs(value);
        return String.format(Locale.ROOT, size >= 100 ? "%,.0f" : size >= 10 ? "%.1f" : "%.2f", value);
    }

    static String millis(double nanos) {
        return number(nanos / 1e6) + " ms";
    }

    static String verdict(String target, boolean met) {
        return target + (met ? ": met" : ": **missed**");
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
