/** {@code baton serve}: the status page, routes, metrics and health over HTTP. */
@NullMarked
package dev.baton.cli.http;

import org.jspecify.annotations.NullMarked;
