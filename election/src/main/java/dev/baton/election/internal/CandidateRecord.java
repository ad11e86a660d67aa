package dev.baton.election.internal;

import dev.baton.election.Candidate;
import dev.baton.election.Master;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import java.time.Instant;
import org.apache.zookeeper.data.Stat;

/**
 * The record in a candidate's node, and in the master node once it has won.
 *
 * @param nonce new each time that it stands, and so the only thing that tells two candidates with one id apart
 */
public record CandidateRecord(String nonce, String id, String data) {
    private static final StoredFormat FORMAT = new StoredFormat("candidate", 1);

    private record Listed(String id, String data, boolean isMaster, Instant joinedAt, long sessionId)
            implements Candidate {}

    private record Elected(String id, String data, long token, Instant electedAt, long sessionId) implements Master {}

    /** Throws {@link IncompatibleException} for anything but a whole record of a known version. */
    public static CandidateRecord parse(String path, byte[] stored) {
        String[] fields = FORMAT.unwrapText(path, stored).split("\n", 3);
        if (fields.length < 3) {
            throw new IncompatibleException(path + " holds a candidate's record that is cut short");
        }
        return new CandidateRecord(fields[0], fields[1], fields[2]);
    }

    static boolean isRecord(byte[] stored) {
        return FORMAT.matches(stored);
    }

    byte[] toBytes() {
        return FORMAT.wrap(nonce + "\n" + id + "\n" + data);
    }

    Candidate asCandidate(Stat stat, boolean isMaster) {
        return new Listed(id, data, isMaster, Instant.ofEpochMilli(stat.getCtime()), stat.getEphemeralOwner());
    }

    public Master asMaster(Stat stat) {
        return new Elected(id, data, stat.getCzxid(), Instant.ofEpochMilli(stat.getCtime()), stat.getEphemeralOwner());
    }
}
