package dev.baton.redis.internal;

import dev.baton.session.InvalidInputException;
import io.lettuce.core.RedisURI;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URIs that users give. No message repeats one, since it may hold a password. */
public final class RedisUris {
    private static final Pattern SCHEME = Pattern.compile("rediss?://", Pattern.CASE_INSENSITIVE);

    private RedisUris() {}

    public static RedisURI parse(String text) {
        String uri = text.strip();
        Matcher scheme = SCHEME.matcher(uri);
        if (!scheme.lookingAt()) {
            throw new InvalidInputException("A Redis URI starts with redis://, or with rediss:// for TLS");
        }
        try {
            URI parsed = new URI(scheme.group().toLowerCase(Locale.ROOT) + uri.substring(scheme.end()));
            // Java finds no host in a name with an underscore, but Lettuce does.
            if (parsed.getHost() != null
                    || String.valueOf(parsed.getRawAuthority()).matches("([^@]*@)?[\\w.-]*_[\\w.-]*(:\\d+)?")) {
                return RedisURI.create(parsed);
            }
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw malformed();
        }
        throw malformed();
    }

    private static InvalidInputException malformed() {
        return new InvalidInputException("A Redis URI has the form redis://[[user]:password@]host[:port][/database];"
                + " percent-encode the password, or give it to the builder");
    }

    public static List<RedisURI> parseSeeds(String text) {
        List<RedisURI> seeds = Arrays.stream(text.split("[,\\r\\n]"))
                .filter(part -> !part.isBlank())
                .map(RedisUris::parse)
                .toList();
        if (seeds.isEmpty()) {
            throw new InvalidInputException("A cluster needs the URI of at least one node");
        }
        if (seeds.stream().map(RedisURI::isSsl).distinct().count() > 1) {
            throw new InvalidInputException("A cluster's URIs must all start with redis://, or all with rediss://");
        }
        if (seeds.stream().anyMatch(seed -> seed.getDatabase() != 0)) {
            throw new InvalidInputException("A cluster has only database 0");
        }
        return seeds;
    }
}
