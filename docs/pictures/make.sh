#!/usr/bin/env bash
# Makes the pictures in this folder. Usage: make.sh [tour] [games] [gallery] [studio] [window], by default all.
# They need ImageMagick, and the last two Xvfb and Mesa:
#   apt-get install imagemagick fonts-dejavu-core xvfb xauth xdotool libgl1-mesa-dri mesa-vulkan-drivers libxkbcommon-x11-0
set -euo pipefail
cd "$(dirname "$0")/../.."
pictures=$PWD/docs/pictures
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

[[ -v SIDLE && -v STUDIO ]] || cargo build --release -p sidle_cli -p sidle_studio
sidle=${SIDLE:-$PWD/target/release/sidle}
studio=${STUDIO:-$PWD/target/release/sidle-studio}

tour() {
    "$sidle" render tests/tour.replay.ron -o "$pictures/tour.gif" --width 684
}

# Eight seconds of each kind of game, side by side, with a frame for every fourth tick.
games() {
    local columns=() frames=100
    while read -r kind replay first area height; do
        "$sidle" render "tests/$kind/$replay.replay.ron" -o "$scratch/$kind.gif" --no-caption \
            --ticks $((first + 4 * frames)) --area "$area" --width 288
        # A frame lasts until something changes, so each is picked by its time, in hundredths of a second.
        picks=$(identify -format '%T\n' "$scratch/$kind.gif" | awk -v at=$((2 * first)) -v left=$frames '
            { for (end += $1; at < end && left > 0; at += 8) printf "%d%s", NR - 1, --left ? "," : "" }
            END { while (left > 0) printf "%d%s", NR - 1, --left ? "," : "" }')
        convert "$scratch/$kind.gif" -coalesce '(' -clone "$picks" ')' -delete "0--$((frames + 1))" +repage \
            -background '#101014' -gravity center -extent "288x$height" -gravity southwest -splice 0x18 \
            -font DejaVu-Sans-Mono -pointsize 12 -fill '#d0d0d8' -annotate +2+3 "$kind" \
            -bordercolor '#101014' -border 2x1 +repage -scene 0 "$scratch/$kind-%03d.ppm"
        columns+=("$kind")
    done <<'LIST'
shooter     raid   1380  0,0,24,19  230
platformer  chase  0     0,0,23,8   110
dungeon     keep   60    0,0,21,12  170
roguelike   crypt  0     0,0,19,11  170
horde       siege  2200  0,0,36,20  164
stealth     vault  100   0,0,17,10  176
LIST
    for frame in $(seq -f %03g 0 $((frames - 1))); do
        parts=()
        for column in 0 2 4; do
            parts+=('(' "$scratch/${columns[column]}-$frame.ppm" "$scratch/${columns[column + 1]}-$frame.ppm" -append ')')
        done
        convert "${parts[@]}" +append "$scratch/all-$frame.ppm"
    done
    convert "$scratch"/all-0[0-9]0.ppm -append +dither -colors 127 -unique-colors "$scratch/palette.png"
    convert -delay 8 "$scratch"/all-*.ppm +dither -remap "$scratch/palette.png" -layers OptimizeTransparency "$pictures/games.gif"
}

gallery() {
    while read -r name replay options; do
        # shellcheck disable=SC2086
        "$sidle" render "tests/$replay.replay.ron" -o "$pictures/gallery/$name.png" --width 280 --no-caption $options
        convert "$pictures/gallery/$name.png" +dither -colors 96 -strip "PNG8:$pictures/gallery/$name.png"
    done <<'LIST'
straight       tour                     --ticks 150 --area 18,0,37,5 --select straight
ping_pong      tour                     --ticks 300 --area 18,0,37,5 --select ping_pong
patrols        tour                     --ticks 240 --area 0,0,18,5
wall_follower  gallery/wall_follower    --select wall_follower
monsters       classics/monsters
bugs           classics/bugs
cave           classics/cave
teeth          classics/teeth           --ticks 100 --select teeth
wanderer       gallery/wanderer         --ticks 400
wizard         gallery/wizard           --select wizard
nest           gallery/nest
zombie         tour                     --ticks 200 --area 0,9,19,19 --select zombie
boulder        tour                     --ticks 370 --area 0,5,37,19
hunter         gallery/hunter           --ticks 130 --select hunter
walker         classics/walkers         --select bold
ledge_walker   classics/walkers         --select careful
hopper         gallery/hopper           --ticks 55
archer         gallery/archer           --ticks 120 --select near
arrow          gallery/archer           --ticks 112
missile        gallery/turret_hits      --ticks 175 --select missile
boid           gallery/boids            --ticks 200
sentry         gallery/sentry           --ticks 130
centipede      classics/centipede
crusher        classics/crusher         --ticks 100 --select crusher
blade_trap     classics/blade_trap      --ticks 1 --select trap
shy_ghost      classics/shy_ghost       --ticks 150 --select ghost
turret         gallery/turret           --ticks 120 --select turret
guard          gallery/guard            --ticks 100 --select guard
stealth_guard  gallery/stealth          --ticks 150 --select near
boss           gallery/boss             --ticks 120
ghost          classics/ghosts_won      --ticks 300
blinky         classics/ghost_aims      --select blinky
pinky          classics/ghost_aims      --ticks 12 --select pinky
inky           classics/ghost_aims      --select inky
clyde          classics/ghost_aims      --select clyde
formation      shooter/formation        --ticks 300
fan            shooter/fan              --ticks 170
ring           shooter/ring             --ticks 150
spiral         shooter/spiral           --ticks 130
rocket         shooter/rocket           --ticks 100
satellites     shooter/satellites       --ticks 70
waves          shooter/waves            --ticks 270
raid           shooter/raid             --ticks 940
keep           dungeon/keep             --ticks 260 --select hero
knockback      dungeon/knockback        --select pacer
bat            dungeon/bat
burrower       dungeon/burrower         --ticks 145
door           dungeon/door             --ticks 30
crypt          roguelike/crypt          --ticks 300 --select rogue
paces          roguelike/paces
knight         roguelike/knight
ogre           roguelike/ogre           --select ogre
crates         roguelike/crates         --ticks 45
coward         roguelike/coward
siege          horde/siege              --ticks 500 --select hero
spawner        horde/spawner
detour         horde/detour             --ticks 300
marksman       horde/marksman_runner    --ticks 120
vault          stealth/vault            --ticks 300 --select stealth/warden
listener       stealth/listener
skulker        stealth/skulker
hills          platformer/hills         --ticks 330 --area 24,0,63,13 --select hound
koopa          platformer/walkers       --ticks 130
wave           platformer/wave          --ticks 200
hammers        platformer/hammers       --ticks 150
chase          platformer/chase         --ticks 1 --select chaser
LIST
}

# Just after a save that has made the zombie faster and the boulder weaker.
studio() (
    cp -r behaviours levels "$scratch"
    cd "$scratch"
    # shellcheck disable=SC2016
    xvfb-run --auto-servernum --server-args "-screen 0 1280x760x24" bash -ec '
        "$0" levels/tour.ron --tick 300 --select snake &
        trap "kill $!" EXIT
        sleep 6
        sed -i "s/: 2.5 /: 3.6 /; s/: 6 /: 4 /" behaviours/zombie.ron behaviours/boulder.ron
        sleep 6
        import -window root studio.png' "$studio"
    convert studio.png +dither -colors 256 -strip "PNG8:$pictures/studio.png"
)

# The hero has run East, and so woken the sentries.
window() (
    cd window
    [[ -v WINDOW ]] || cargo build --ignore-rust-version
    # shellcheck disable=SC2016
    CARGO_MANIFEST_DIR=$PWD xvfb-run --auto-servernum --server-args "-screen 0 952x408x24" bash -ec '
        "$0" &
        trap "kill $!" EXIT
        xdotool search --sync --name Wave windowfocus
        xdotool keydown Down keydown Right sleep 1.6 keyup Down keydown Up sleep 1.3 keyup Up keyup Right
        import -window root "$1"' "${WINDOW:-target/debug/sidle_window}" "$scratch/window.png"
    convert "$scratch/window.png" +dither -colors 64 -strip "PNG8:$pictures/window.png"
)

[ $# -gt 0 ] || set -- tour games gallery studio window
for picture; do "$picture"; done
