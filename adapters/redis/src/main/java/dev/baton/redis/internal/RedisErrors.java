package dev.baton.redis.internal;

import static java.util.Objects.requireNonNullElse;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.BatonException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.Arrays;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells Lettuce's transient errors, which go away by themselves, from those that an operator has to mend.
 */
final class RedisErrors {
    private static final Set<String> TRANSIENT = Set.of(
            "TRYAGAIN",
            "CLUSTERDOWN",
            "MOVED",
            "ASK",
            "LOADING",
            "BUSY",
            "MASTERDOWN",
            "READONLY",
            "NOREPLICAS",
            "UNBLOCKED",
            "MISCONF");
    private static final Pattern DENIED =
            Pattern.compile("WRONGPASS|NOAUTH|NOPERM|ACL failure|The user executing the script");
    /** Before version 7, Redis wraps the error of a command that a script called in an ERR of its own. */
    private static final Pattern WRAPPED = Pattern.compile("ERR Error running script .*?: -?([A-Z]{3,}) ");

    private static final int DEEPEST_CAUSE = 8;

    private RedisErrors() {}

    /** The first word of an error that the server sent, or an empty string for any other. */
    static String code(Throwable error) {
        if (!(error instanceof RedisCommandExecutionException)) {
            return "";
        }
        String message = String.valueOf(error.getMessage());
        Matcher wrapped = WRAPPED.matcher(message);
        return wrapped.lookingAt() ? wrapped.group(1) : message.split(" ", 2)[0];
    }

    /** A {@link TransientFailure}, a {@link NotPrepared} or a {@link BatonException}. */
    static RuntimeException classify(Throwable error, boolean cluster) {
        String code = code(error);
        if (code.equals("NOSTREAM")) {
            return new NotPrepared(null);
        } else if (code.equals("NEWSETTINGS")) {
            return new NotPrepared(String.valueOf(error.getMessage()).split(" ", 3)[1]);
        }
        String text = Text.printable(describe(error, 0).distinct().collect(Collectors.joining(": ")));
        if (DENIED.matcher(text).find()) {
            return new AccessDeniedException("Redis denies access: " + text);
        }
        if (!cluster && code.equals("MOVED")) {
            return new IncompatibleException("This Redis is a cluster; connect with RedisStore.cluster");
        }
        if (text.contains("cluster support disabled")) {
            return new IncompatibleException("This Redis is not a cluster; connect with RedisStore.server");
        }
        if (code.isEmpty()
                || TRANSIENT.contains(code)
                || text.contains("max number of clients")
                || text.contains("WAIT cannot be used with replica")) {
            return new TransientFailure(text);
        }
        return switch (code) {
            case "OOM" -> new LimitExceededException("Redis has reached its maxmemory: " + text);
            case "WRONGTYPE", "NOGROUP" ->
                new IncompatibleException("A key of the queue holds something else: " + text);
            default -> new BatonException("Redis refused a command: " + text, error);
        };
    }

    /** A cluster's client reports each node's failure as a suppressed exception. */
    private static Stream<String> describe(@Nullable Throwable error, int depth) {
        if (error == null || depth > DEEPEST_CAUSE) {
            return Stream.empty();
        }
        return Stream.concat(
                Stream.of(
                        requireNonNullElse(error.getMessage(), error.getClass().getSimpleName())),
                Stream.concat(
                                Stream.ofNullable(error.getCause()),
                                Arrays.stream(error.getSuppressed()).limit(1))
                        .flatMap(cause -> describe(cause, depth + 1)));
    }

    /** For an error that is not a {@link TransientFailure}. */
    static BatonException fatal(Throwable error) {
        return error instanceof BatonException known
                ? known
                : new BatonException("Unexpected failure: " + error, error);
    }
}
