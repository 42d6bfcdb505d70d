/** Sampled checks that user code leaves alone the values that are not its own. Internal. */
@NullMarked
package dev.strobe.operators.mutation;

import org.jspecify.annotations.NullMarked;
