/**
 * Lets a command line that was written for another runner run on Strobe. Internal: not part of the
 * public API.
 */
@NullMarked
package dev.strobe.runner.migration;

import org.jspecify.annotations.NullMarked;
