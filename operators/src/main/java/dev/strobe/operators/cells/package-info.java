/**
 * Beam's state and timer interfaces, on top of cached rows. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.cells;

import org.jspecify.annotations.NullMarked;
