// esbuild gathers a script's imported styles into a .css file beside it.
declare module '*.css';
