/**
 * Splittable DoFns: their restrictions, runs and residuals. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.splittable;

import org.jspecify.annotations.NullMarked;
