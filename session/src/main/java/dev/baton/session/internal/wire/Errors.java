package dev.baton.session.internal.wire;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.WriteConflictException;
import java.util.Collections;
import java.util.Comparator;
import org.apache.zookeeper.KeeperException.Code;

/** Turns ZooKeeper's codes into Baton's errors. */
public final class Errors {
    private Errors() {}

    /** For something, such as "The hold on /locks/a", that has ended. */
    public static GrantLostException lost(String what, EndReason reason) {
        String how = reason == EndReason.RELEASED ? " has been released" : " is lost: " + causeOf(reason);
        return new GrantLostException(what + how, reason);
    }

    /** Why a grant ended, as a clause. */
    public static String causeOf(EndReason reason) {
        return switch (reason) {
            case RELEASED -> "its holder gave it up";
            case LEASE_LAPSED -> "ZooKeeper was out of reach for too long";
            case SESSION_ENDED -> "its session has ended";
            case NODE_DELETED -> "its node was deleted";
        };
    }

    public static boolean isConflict(Code code) {
        return code == Code.NONODE || code == Code.NODEEXISTS || code == Code.BADVERSION || code == Code.NOTEMPTY;
    }

    public static BatonException of(Request<?> request, Result<?> result, int requestBytes) {
        String cannot = "Cannot " + describe(request, result) + ": ";
        if (request instanceof Request.WatchTree && result.is(Code.MARSHALLINGERROR)) {
            return new IncompatibleException(cannot + "the server refuses recursive watches; "
                    + "its zookeeper.watchManagerName must be the default, not WatchManagerOptimized");
        }
        return switch (result.code()) {
            case NOAUTH ->
                new AccessDeniedException(
                        cannot + "its ACL or its parent's denies it; check the credentials and the ACLs");
            case INVALIDACL ->
                new AccessDeniedException(cannot + "the server refuses the ACL; one for the creator needs credentials");
            case NONODE -> new WriteConflictException(cannot + "it or its parent does not exist");
            case NODEEXISTS -> new WriteConflictException(cannot + "it exists already");
            case BADVERSION -> new WriteConflictException(cannot + "it is at another version");
            case NOTEMPTY -> new WriteConflictException(cannot + "it has children");
            case NOCHILDRENFOREPHEMERALS -> new InvalidInputException(cannot + "its parent is an ephemeral node");
            case BADARGUMENTS ->
                new InvalidInputException(cannot + "ZooKeeper refuses the arguments, or the ACL provider threw");
            case MARSHALLINGERROR ->
                new LimitExceededException(cannot + "the request takes " + requestBytes
                        + " bytes with its headers and ACLs, and the limit is " + Limits.REQUEST_BYTES);
            case QUOTAEXCEEDED -> new LimitExceededException(cannot + "the server's quota for the path is used up");
            case UNIMPLEMENTED ->
                new IncompatibleException(
                        cannot + "the server lacks the feature; TTL nodes need zookeeper.extendedTypesEnabled=true");
            case EPHEMERALONLOCALSESSION ->
                new IncompatibleException(cannot + "the server needs localSessionsUpgradingEnabled=true");
            case SESSIONEXPIRED -> lost("The attempt to " + describe(request, result), EndReason.SESSION_ENDED);
            default -> new BatonException(cannot + "ZooKeeper answered " + result.code());
        };
    }

    public static OutcomeUnknownException unknown(Request.Write write) {
        return new OutcomeUnknownException(
                "The write to " + write.subject() + " was sent, but the connection ended before an answer came");
    }

    private static String describe(Request<?> request, Result<?> result) {
        if (!(request instanceof Request.Write write)) {
            return (request instanceof Request.WatchTree ? "watch " : "read ") + request.path();
        }
        Op op = result.is(Code.MARSHALLINGERROR)
                ? Collections.max(write.ops(), Comparator.comparingInt(each -> each.data().length))
                : write.ops().get(result.failedOp());
        String verb = op instanceof Op.Create
                ? "create "
                : op instanceof Op.SetData ? "write " : op instanceof Op.Delete ? "delete " : "check ";
        return verb + op.path();
    }
}
