package dev.baton.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.BatonException;
import dev.baton.session.LimitExceededException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading URIs and errors. Nothing here connects. */
class RedisTextTest {
    @ParameterizedTest
    @CsvSource({
        "redis://my_redis:6380, my_redis, 6380, 0",
        "redis://my_redis, my_redis, 6379, 0",
        "rediss://user:p%40ss@app_redis_1.internal:7000/2, app_redis_1.internal, 7000, 2",
        "redis://[::1]:6380, [::1], 6380, 0",
        "redis://plain, plain, 6379, 0"
    })
    void hostAndPortAreFoundEvenWithAnUnderscore(String uri, String host, int port, int database) {
        RedisURI parsed = RedisUris.parse(uri);

        assertThat(parsed)
                .extracting(RedisURI::getHost, RedisURI::getPort, RedisURI::getDatabase)
                .containsExactly(host, port, database);
        assertThat(parsed.isSsl()).isEqualTo(uri.startsWith("rediss"));
    }

    @Test
    void loginIsKeptBesideAnUnderscore() {
        var login = RedisUris.parse("redis://user:p%40ss@my_redis:1")
                .getCredentialsProvider()
                .resolveCredentials()
                .block();

        assertThat(login.getUsername()).isEqualTo("user");
        assertThat(new String(login.getPassword())).isEqualTo("p@ss");
    }

    @Test
    void sentinelsHaveTheirOwnDefaultPort() {
        assertThat(RedisUris.parseSentinels("redis://a,\r\n redis://b:1"))
                .map(RedisURI::getPort)
                .containsExactly(26379, 1);
    }

    @Test
    void errorInsideAScriptOnVersion6IsToldByItsOwnCode() {
        String start = "ERR Error running script (call to f_4b7a): @user_script:21: @user_script: 21: ";

        assertThat(classified(start + "-READONLY You can't write against a read only replica."))
                .isInstanceOf(TransientFailure.class);
        assertThat(classified(start + "-OOM command not allowed when used memory > 'maxmemory'."))
                .isInstanceOf(LimitExceededException.class);
        assertThat(classified(start + "Unknown Redis command called from Lua script"))
                .isExactlyInstanceOf(BatonException.class);
    }

    private static RuntimeException classified(String message) {
        return RedisErrors.classify(new RedisCommandExecutionException(message), false);
    }
}
