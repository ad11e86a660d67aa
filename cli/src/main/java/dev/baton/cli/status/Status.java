package dev.baton.cli.status;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a search found under a path, and what it could not read. */
public record Status(String path, String takenAt, List<StatusSection<?>> sections, List<String> problems) {
    /** The tables that have rows. */
    public List<Table> tables() {
        return sections.stream()
                .flatMap(section -> section.tables().stream())
                .filter(table -> !table.rows().isEmpty())
                .toList();
    }

    /** What to show when there are no tables. */
    public String nothingFound() {
        return "No locks, turns, queues, elections, schedules, shards or routes under " + path;
    }

    @JsonValue
    Map<String, Object> jsonFields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("path", path);
        fields.put("takenAt", takenAt);
        sections.forEach(section -> fields.put(section.jsonField, section.entries));
        fields.put("problems", problems);
        return fields;
    }
}
