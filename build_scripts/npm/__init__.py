"""The npm package, which `npm pack` builds through pack.sh."""
