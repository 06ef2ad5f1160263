"""The types that all stages share: options, language codes, the result and the trace."""
