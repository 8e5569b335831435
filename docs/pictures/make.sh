#!/usr/bin/env bash
# Makes every picture in this folder. The studio's needs Xvfb, Mesa and ImageMagick:
#   apt-get install xvfb xauth libgl1-mesa-dri libxkbcommon-x11-0 imagemagick
set -euo pipefail
cd "$(dirname "$0")/../.."
pictures=$PWD/docs/pictures

[[ -v SIDLE && -v STUDIO ]] || cargo build --release -p sidle_cli -p sidle_studio
sidle=${SIDLE:-$PWD/target/release/sidle}
studio=${STUDIO:-$PWD/target/release/sidle-studio}

"$sidle" render tests/tour.replay.ron -o "$pictures/tour.gif" --width 684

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

# The studio, just after a save that has made the zombie faster and the boulder weaker.
project=$(mktemp -d)
trap 'rm -r "$project"' EXIT
cp -r behaviours levels "$project"
cd "$project"
# shellcheck disable=SC2016
xvfb-run --auto-servernum --server-args "-screen 0 1280x760x24" bash -ec '
    "$0" levels/tour.ron --tick 300 --select snake &
    trap "kill $!" EXIT
    sleep 6
    sed -i "s/: 2.5 /: 3.6 /; s/: 6 /: 4 /" behaviours/zombie.ron behaviours/boulder.ron
    sleep 6
    import -window root studio.png' "$studio"
convert studio.png +dither -colors 256 -strip "PNG8:$pictures/studio.png"
