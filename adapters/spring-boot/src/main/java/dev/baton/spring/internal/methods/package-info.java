/** How annotated methods are found, checked and called, whichever the annotation. */
@NullMarked
package dev.baton.spring.internal.methods;

import org.jspecify.annotations.NullMarked;
