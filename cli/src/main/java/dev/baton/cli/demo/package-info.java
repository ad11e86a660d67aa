/** {@code baton demo}: the recipes at work in several processes. */
@NullMarked
package dev.baton.cli.demo;

import org.jspecify.annotations.NullMarked;
