/**
 * Compares a commit with a job's new code, and amends it to fit. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.runner.upgrade;

import org.jspecify.annotations.NullMarked;
