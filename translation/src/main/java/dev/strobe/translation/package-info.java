/**
 * Turns a pipeline into a plan, in the passes that {@link Planner} lists. Internal: not part of the
 * public API.
 */
@NullMarked
package dev.strobe.translation;

import org.jspecify.annotations.NullMarked;
