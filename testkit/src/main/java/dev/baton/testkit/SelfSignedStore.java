package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;

/**
 * Makes a PKCS12 file that serves as key store and trust store for both ends of a TLS test on loopback; see
 * {@link LocalZooKeeper.Builder#tls}. The certificate lasts 90 days, so make it in the test. Thread-safe.
 */
public final class SelfSignedStore {
    private SelfSignedStore() {}

    /**
     * Writes a new key for {@code localhost} and {@code 127.0.0.1}, with the JDK's keytool, and returns the file.
     *
     * @param file a path that ends in {@code .p12} and does not exist yet
     * @param password at least six characters, which other processes can see while keytool runs
     */
    public static Path create(Path file, String password) throws IOException, InterruptedException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process generate = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-alias",
                        "key",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1,dns:localhost",
                        "-storepass",
                        password,
                        "-keystore",
                        file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(generate.getInputStream().readAllBytes(), UTF_8);
        if (generate.waitFor() != 0) {
            throw new IOException("keytool failed: " + output.strip());
        }
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
            store.setCertificateEntry("trusted", store.getCertificate("key"));
            try (OutputStream out = Files.newOutputStream(file)) {
                store.store(out, password.toCharArray());
            }
            return file;
        } catch (GeneralSecurityException e) {
            throw new IOException("Cannot add the certificate to " + file, e);
        }
    }
}
