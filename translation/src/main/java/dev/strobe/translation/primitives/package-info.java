/**
 * One small translator for each transform that Strobe runs itself. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.translation.primitives;

import org.jspecify.annotations.NullMarked;
