package dev.baton.session.internal.wire;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link Request}. Two codes come from the session rather than the tree: CONNECTIONLOSS while the
 * session may live on, and SESSIONEXPIRED once it has ended for any reason.
 *
 * @param failedOp which operation of a write failed
 * @param inDoubt whether the request, or an earlier try of it, went out and was never answered
 */
public record Result<T>(Code code, @Nullable T answer, int failedOp, boolean inDoubt) {
    public static <T> Result<T> ok(T value) {
        return new Result<>(Code.OK, value, 0, false);
    }

    public static <T> Result<T> failed(Code code) {
        return failedAt(0, code);
    }

    public static <T> Result<T> failedAt(int op, Code code) {
        return new Result<>(code, null, op, false);
    }

    /** From one of ZooKeeper's return codes. */
    public static <T> Result<T> of(int code, Supplier<T> value) {
        return code == Code.OK.intValue() ? ok(value.get()) : failed(Code.get(code));
    }

    public boolean isOk() {
        return code == Code.OK;
    }

    public boolean is(Code expected) {
        return code == expected;
    }

    public T value() {
        return requireNonNull(answer, code::name);
    }

    public Result<T> doubted() {
        return new Result<>(code, answer, failedOp, true);
    }
}
