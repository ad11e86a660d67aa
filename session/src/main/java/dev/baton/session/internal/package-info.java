/**
 * What the recipes share and users must not call. It changes without notice.
 *
 * <p>All protocol state belongs to one {@link dev.baton.session.internal.Loop}. Unless a type or method says that it is
 * thread-safe, call it on the loop only; its callbacks run there too, must not block, and must hand users' code to
 * {@link dev.baton.session.internal.Core#callbacks()}.
 */
@NullMarked
package dev.baton.session.internal;

import org.jspecify.annotations.NullMarked;
