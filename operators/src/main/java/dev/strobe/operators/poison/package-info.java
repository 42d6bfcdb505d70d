/**
 * Poison records: the record of a failed call, and the careful calls that find and set them aside.
 * Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.poison;

import org.jspecify.annotations.NullMarked;
