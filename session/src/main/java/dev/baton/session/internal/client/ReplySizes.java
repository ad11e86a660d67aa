package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Predicts the size of a reply from those that came lately for the same kind of work. A larger reply raises a prediction
 * at once, and each smaller one halves it at most.
 */
final class ReplySizes {
    /** A header and a stat, or one operation's result. */
    private static final int BYTES_PER_RESULT = 100;

    private static final int FIRST_GUESS = 1024;

    /** More than the listing of a full line. */
    private static final int LONG_LISTING = 1 << 20;

    /** The paths that have listings in flight, and how many. */
    private final Map<String, Integer> beingListed = new HashMap<>();

    private double nodeBytes = FIRST_GUESS;
    private double listingBytes;
    private double shareOfBound = 1;

    /** The first listing of bulk work is taken to fill the window, so that nothing follows it until its size is known. */
    ReplySizes(boolean bulk) {
        listingBytes = bulk ? SendWindow.SMALLEST : FIRST_GUESS;
    }

    SendWindow.Cost costOf(Request<?> request, int requestBytes) {
        long expected = requestBytes + (long) expectedReply(request);
        return new SendWindow.Cost(expected, Math.max(expected, requestBytes + largestReply(request)));
    }

    void sent(Request<?> request) {
        if (request instanceof Request.GetChildren) {
            beingListed.merge(request.path(), 1, Integer::sum);
        }
    }

    /** Learns from a request's result, and returns the size of its reply. */
    long finished(Request<?> request, Result<?> result) {
        if (request instanceof Request.GetChildren) {
            beingListed.computeIfPresent(request.path(), (path, listings) -> listings > 1 ? listings - 1 : null);
        }
        if (result.is(Code.CONNECTIONLOSS)) {
            return 0;
        }
        long bytes = sizeOf(result.answer());
        if (request instanceof Request.GetChildren) {
            listingBytes = follow(listingBytes, (double) bytes);
        } else if (request instanceof Request.GetData) {
            nodeBytes = follow(nodeBytes, (double) bytes);
        } else if (request instanceof Request.GetMany many && many.mostBytes() > 0) {
            shareOfBound = follow(shareOfBound, (double) bytes / many.mostBytes());
        } else if (request instanceof Request.GetMany many) {
            nodeBytes = follow(nodeBytes, (double) bytes / many.paths().size());
        }
        return bytes;
    }

    /** Zero where only the prediction counts. */
    private long largestReply(Request<?> request) {
        if (request instanceof Request.GetChildren) {
            // No request bounds a listing, and many callers may be asking for the same long one.
            return beingListed.containsKey(request.path()) ? LONG_LISTING : 0;
        }
        return request instanceof Request.GetMany many ? many.mostBytes() : 0;
    }

    private double expectedReply(Request<?> request) {
        if (request instanceof Request.GetChildren) {
            return listingBytes;
        } else if (request instanceof Request.GetData) {
            return nodeBytes;
        } else if (request instanceof Request.GetMany many) {
            return many.mostBytes() > 0
                    ? Math.min(1, shareOfBound) * many.mostBytes()
                    : nodeBytes * many.paths().size();
        }
        return (double) BYTES_PER_RESULT
                * (request instanceof Request.Write write ? write.ops().size() : 1);
    }

    private static double follow(double prediction, double seen) {
        return Math.max(seen, prediction / 2);
    }

    private static long sizeOf(@Nullable Object answer) {
        long bytes = BYTES_PER_RESULT;
        if (answer instanceof Request.Node node) {
            bytes += node.data().length;
        } else if (answer instanceof Request.Children children) {
            for (String name : children.names()) {
                bytes += Integer.BYTES + name.length();
            }
        } else if (answer instanceof List<?> parts) {
            bytes = 0;
            for (Object part : parts) {
                bytes += sizeOf(part instanceof Result<?> read ? read.answer() : null);
            }
        }
        return bytes;
    }
}
