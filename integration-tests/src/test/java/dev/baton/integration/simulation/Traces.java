package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.stream.Collectors;

/** Requests and results as text that is the same in every run. */
final class Traces {
    private Traces() {}

    static String of(Request<?> request) {
        if (request instanceof Request.Write write) {
            return write.ops().stream()
                    .map(op -> op.getClass().getSimpleName() + " " + op.path())
                    .collect(Collectors.joining(", ", "Write[", "]"));
        }
        return request.toString();
    }

    static String of(Result<?> result) {
        if (result.answer() instanceof Request.Children children) {
            return children.names().toString();
        }
        return result.code() + (result.failedOp() == 0 ? "" : " at " + result.failedOp());
    }
}
