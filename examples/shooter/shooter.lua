-- A shooter for up to eight. A shot is an input whose data is { fire = { x, z } }: the point that it is aimed at.
local HEALTH = 3 -- hits
local RELOAD, RESPAWN = 0.2, 2 -- seconds
local KICK = 60 -- N·s that a shot gives a crate
local RANGE = 60 -- metres
local CORNERS = { { -17, -12 }, { 17, -12 }, { -17, 12 }, { 17, 12 }, { 0, -12 }, { 0, 12 } }

world.state.fighters = {}

-- Pages read the scores from the floor's data, so those who come late get them too.
local function show_scores()
  local scores = {}
  for name, fighter in pairs(world.state.fighters) do scores[name] = fighter.kills end
  world.set { body = "floor", data = { scores = scores } }
end

function respawn(name)
  local fighter = world.state.fighters[name]
  if not fighter or fighter.id then return end -- they have left meanwhile
  local x, z = table.unpack(CORNERS[math.random(#CORNERS)])
  fighter.health = HEALTH
  fighter.id = world.spawn { bodies = { {
    controller = name, transient = true, motion = "walker", speed = 6, jump_speed = 0, mass = 80,
    shape = { type = "capsule", radius = 0.4, length = 1 }, data = { health = HEALTH },
    position = { x + 2 * math.random() - 1, 0.9, z + 2 * math.random() - 1 },
  } } }.ids[1]
end

function on_join(player)
  world.state.fighters[player.name] = { kills = 0, loaded_at = 0 }
  respawn(player.name)
  show_scores()
end

function on_leave(player)
  world.state.fighters[player.name] = nil
  show_scores()
end

local function wound(body, shooter)
  local victim = world.state.fighters[body.controller]
  victim.health = victim.health - 1
  if victim.health > 0 then return world.set { body = body.id, data = { health = victim.health } } end
  world.remove { body = body.id }
  victim.id = nil
  shooter.kills = shooter.kills + 1
  world.after(RESPAWN, respawn, body.controller)
  show_scores()
end

-- A player may send anything.
local function aim_of(data)
  local aim = type(data) == "table" and data.fire
  if type(aim) == "table" and math.type(aim[1]) and math.type(aim[2]) then return aim[1], aim[2] end
end

function on_input(player, input)
  local shooter, now = world.state.fighters[player.name], world.now()
  local x, z = aim_of(input.data)
  if not x or not shooter or not shooter.id or now < shooter.loaded_at then return end
  local from = world.get { body = shooter.id }.body.position
  local dx, dz = x - from[1], z - from[3]
  local length = math.sqrt(dx * dx + dz * dz)
  if length < 0.01 or length > RANGE then return end
  dx, dz = dx / length, dz / length
  shooter.loaded_at = now + RELOAD

  -- The ray meets the world as the shooter saw it, so nobody has to lead their target.
  local shot = world.raycast {
    origin = from, direction = { dx, 0, dz }, max_distance = RANGE, ignore = { shooter.id }, tick = input.seen,
  }
  if not shot.hit then return end
  local body = world.get { body = shot.body }.body
  world.send { data = { from = from, to = shot.point, by = player.name, hit = body.controller } }
  if body.controller then
    wound(body, shooter)
  elseif body.motion == "dynamic" then
    world.impulse { body = body.id, impulse = { KICK * dx, 0, KICK * dz } }
  end
end
