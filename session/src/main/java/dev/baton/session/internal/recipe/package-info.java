/**
 * What every recipe is made of: nodes that it owns or follows, grants, users' tasks, records and names.
 */
@NullMarked
package dev.baton.session.internal.recipe;

import org.jspecify.annotations.NullMarked;
