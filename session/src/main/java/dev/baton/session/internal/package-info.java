/**
 * What the recipes share and users must not call. It changes without notice. Each package uses only those before it:
 * {@code runtime}, {@code wire}, {@code client}, {@code recipe}, {@code line}.
 *
 * <p>All protocol state belongs to one loop. Unless a type or method says that it is thread-safe, call it on the loop
 * only. Its callbacks run there too, must not block, and must hand users' code to the callback executor.
 */
@NullMarked
package dev.baton.session.internal;

import org.jspecify.annotations.NullMarked;
