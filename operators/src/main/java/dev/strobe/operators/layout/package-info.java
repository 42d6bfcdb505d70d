/**
 * Describes how each step's state is encoded, and says whether and how state of one description can
 * become state of another. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.layout;

import org.jspecify.annotations.NullMarked;
