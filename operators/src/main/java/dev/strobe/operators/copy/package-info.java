/**
 * Fast copies of the input, output and state of careful calls. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.operators.copy;

import org.jspecify.annotations.NullMarked;
