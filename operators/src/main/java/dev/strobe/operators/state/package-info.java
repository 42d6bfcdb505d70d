/**
 * Keyed rows and large collections, cached in front of a byte store. Internal: not part of the
 * public API.
 */
@NullMarked
package dev.strobe.operators.state;

import org.jspecify.annotations.NullMarked;
