/** Reads keys and samples from passing elements, for a console. */
@NullMarked
package dev.strobe.operators.inspect;

import org.jspecify.annotations.NullMarked;
