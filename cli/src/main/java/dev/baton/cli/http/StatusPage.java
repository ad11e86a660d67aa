package dev.baton.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.cli.common.Table;
import dev.baton.cli.status.Status;
import dev.baton.session.internal.runtime.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;

/** The status page. All text passes through {@link #element}, which escapes it. */
final class StatusPage {
    static final String STYLE = resource("page.css");
    static final String SCRIPT = resource("page.js");
    private static final String FRAME = resource("page.html");

    private static final Set<String> GOOD_STATES = Set.of("holding", "master", "registered", "running");
    private static final Set<String> BAD_STATES = Set.of("no master", "no members", "no consumer");

    private StatusPage() {}

    static String render(StatusCache.View view) {
        StringBuilder html = new StringBuilder();
        Status status = view.status();
        String error = view.error();
        if (error != null) {
            html.append(element("p", "alert", error + (status == null ? "." : ". This is the last known state.")));
        }
        if (status != null) {
            html.append(element("p", "note", "Under " + status.path() + ", as of " + status.takenAt()));
            status.problems().forEach(problem -> html.append(element("p", "alert", problem)));
            List<Table> tables = status.tables();
            tables.forEach(table -> appendTable(html, table));
            if (tables.isEmpty()) {
                html.append(element("p", "empty", status.nothingFound()));
            }
        }
        return FRAME.replace("<!-- content -->", html);
    }

    private static void appendTable(StringBuilder html, Table table) {
        html.append("<section>").append(element("h2", "", table.title())).append("<table><thead><tr>");
        table.headers().forEach(header -> html.append(element("th", "", header)));
        html.append("</tr></thead><tbody>\n");
        for (List<String> row : table.rows()) {
            html.append("<tr>");
            for (int column = 0; column < row.size(); column++) {
                html.append(element("td", styleOf(table.headers().get(column), row.get(column)), row.get(column)));
            }
            html.append("</tr>\n");
        }
        html.append("</tbody></table></section>\n");
    }

    private static String styleOf(String header, String cell) {
        return switch (header) {
            case "State" -> GOOD_STATES.contains(cell) ? "good" : BAD_STATES.contains(cell) ? "bad" : "note";
            case "Dead" -> cell.equals("0") ? "" : "bad";
            default -> "";
        };
    }

    private static String element(String tag, String style, String text) {
        String escaped =
                Text.printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        return "<" + tag + (style.isEmpty() ? "" : " class=\"" + style + "\"") + ">" + escaped + "</" + tag + ">";
    }

    private static String resource(String name) {
        try (InputStream input = requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
            return new String(input.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
