/**
 * Reads, converts and edits a step's store while no job is using it, going only by the step's
 * layout. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.stored;

import org.jspecify.annotations.NullMarked;
