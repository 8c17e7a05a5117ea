-- What the render has left for the filters, in .quarto/price-report/.

local function read(name)
  local file = io.open((quarto.project.directory or ".") .. "/.quarto/price-report/" .. name)
  if not file then
    return nil
  end
  local content = quarto.json.decode(file:read("a"))
  file:close()
  return content
end

-- The package for the page and the notebook. Only the paper gets it.
local function code()
  local name = pandoc.path.split_extension(pandoc.path.filename(quarto.doc.input_file))
  return name == "report" and read("code.json") or nil
end

return { read = read, code = code }
