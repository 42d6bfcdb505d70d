/**
 * Reads keys and samples from passing elements, for a console. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.operators.inspect;

import org.jspecify.annotations.NullMarked;
